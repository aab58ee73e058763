"""One kind of table, and its forms as text, CSV and LaTeX. `page/` shows it as HTML."""
