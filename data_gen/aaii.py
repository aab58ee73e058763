"""The weekly sentiment survey of the American Association of Individual Investors, as a stream."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from rhosweep.data_gen.case_studies.settings import StudySettings
from rhosweep.data_gen.files.table import Kind, Table

_USUAL_WEEKS = 8
# Shares are published to a few decimals, and their differences carry rounding errors.
_DECIMALS = 9
_FEATURES = ("bullish", "bearish", "spread", "change", "above_usual")


class AaiiSettings(StudySettings):
    """Predict whether the bull–bear spread will be higher in the next survey."""

    kind: Literal["aaii"] = "aaii"

    def table(self) -> Table:
        from rhosweep.data_gen.files.columns import derived_table

        def batches() -> Iterator[dict[str, object]]:
            import pandas as pd

            bullish, bearish = self._shares()
            spread = pd.Series(np.round(bullish - bearish, _DECIMALS))
            usual = spread.rolling(_USUAL_WEEKS, min_periods=1).mean().shift()
            features = bullish, bearish, spread, spread.diff(), spread - usual
            # The last week has no next one.
            columns = {n: np.asarray(f)[:-1] for n, f in zip(_FEATURES, features, strict=True)}
            yield {**columns, "next_week": np.where(np.diff(spread) > 0, "up", "not up")}

        kinds: dict[str, Kind] = dict.fromkeys(_FEATURES, "numeric")
        return derived_table(self.path, {**kinds, "next_week": "nominal"}, batches)

    def _shares(self) -> tuple[np.ndarray, np.ndarray]:
        """Bullish and bearish, oldest first, without the weeks that lack either."""
        import pyarrow as pa

        from rhosweep.data_gen.case_studies.published import in_time_order
        from rhosweep.data_gen.files.roles import Layout, Role

        roles = {
            "time": Role(("date", "reported_date", "week", "time"), None),
            "bullish": Role(("bullish", "bullish_pct", "bull", "bulls"), "numeric"),
            "bearish": Role(("bearish", "bearish_pct", "bear", "bears"), "numeric"),
        }
        source = in_time_order(Layout(roles).read(self.path, self, self.columns))
        batches = [batch.drop_null() for batch in source.batches()]
        if sum(map(len, batches)) < 3:
            raise source.fault("bullish", "the survey needs at least three weeks with both shares")
        weeks = pa.Table.from_batches(batches).to_pandas()
        if (repeated := weeks["time"].duplicated()).any():
            line = weeks["line"][repeated].iloc[0]
            raise source.fault("time", "an earlier row has the same date", line)
        for role in ("bullish", "bearish"):
            if (wrong := ~weeks[role].between(0, 100)).any():
                cause = f"a share is from 0 to 100, not {weeks[role][wrong].iloc[0]:g}"
                raise source.fault(role, cause, weeks["line"][wrong].iloc[0])
        return weeks["bullish"].to_numpy(), weeks["bearish"].to_numpy()
