"""Usage: count.py LOGS STAGE...

Counts the test cases in what .ci/run left in LOGS, and exits with 1 if any failed. A program that
reports no cases, such as the linter, counts as one. So does a failure that no case accounts for.
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname


def _count_cases(log: str, succeeded: bool) -> Counter[str]:
    """Reads the closing lines of cmocka and of unittest."""

    def total(pattern: str) -> int:
        return sum(map(int, re.findall(pattern, log, re.MULTILINE)))

    ran = total(r"^\[=+\] (?:\w+: )?(\d+) test\(s\) run") + total(r"^Ran (\d+) tests? in")
    skipped = total(r"^\[ +SKIPPED +\] (?:\w+: )?(\d+) test") + total(
        r"^(?:OK|FAILED).*skipped=(\d+)"
    )
    failed = total(r"^\[ +FAILED +\] (?:\w+: )?(\d+) test")
    failed += len(set(re.findall(r"^(?:FAIL|ERROR): (\w+ \(\S+\))", log, re.MULTILINE)))
    if not succeeded:
        failed = max(failed, 1)
    return Counter(passed=max(max(ran, 1) - failed - skipped, 0), failed=failed, skipped=skipped)


def _bazel_results(events: Path) -> Iterator[tuple[str, bool]]:
    for line in events.read_text().splitlines():
        result = json.loads(line).get("testResult", {})
        for output in result.get("testActionOutput", []):
            if output["name"] == "test.log":
                log = Path(url2pathname(urlparse(output["uri"]).path))
                yield log.read_text(errors="replace"), result["status"] == "PASSED"


def _count_stage(logs: Path, stage: str) -> Counter[str]:
    succeeded = (logs / f"{stage}.status").read_text().strip() == "0"
    events = logs / f"{stage}.events"
    if not events.exists():
        return _count_cases((logs / f"{stage}.log").read_text(errors="replace"), succeeded)
    counts: Counter[str] = sum((_count_cases(*each) for each in _bazel_results(events)), Counter())
    if not succeeded:
        counts["failed"] = max(counts["failed"], 1)
    return counts


def _describe(counts: Counter[str]) -> str:
    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    return f"{counts['passed']} passed, {counts['failed']} failed{skipped}"


def main() -> int:
    total: Counter[str] = Counter()
    for stage in sys.argv[2:]:
        counts = _count_stage(Path(sys.argv[1]), stage)
        print(f"stage {stage} ({_describe(counts)})")
        total += counts
    print(_describe(total))
    return 1 if total["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
