"""Fetches pulse arrival times from the archive and checks the period that they give."""

import json
import os
from pathlib import Path
from urllib.request import urlopen

inputs = json.loads(Path(os.environ["ECHO_REQUEST"]).read_text())["inputs"]
text = urlopen(inputs["url"]).read().decode()
Path(os.environ["ECHO_RUN_DIR"], "arrivals.txt").write_text(text)

times_s = [float(word) for word in text.split()][: inputs["pulses"]]
period_s = (times_s[-1] - times_s[0]) / (len(times_s) - 1)
status = "passed" if abs(period_s - inputs["period_s"]) < 0.001 else "failed"

result = {
    "status": status,
    "checks": [{"name": "period", "status": status, "detail": f"{period_s:.4f} s"}],
    "metrics": {"period_s": period_s},
    "artifacts": ["arrivals.txt"],
}
Path(os.environ["ECHO_RESULT"]).write_text(json.dumps(result))
