"""From stored runs to tables of resampling effectiveness."""
