"""The explanations: the summary, check, --report and --strict."""

import json
import re
from pathlib import Path

from tools.e2e import shop
from tools.e2e.shop import BINARIES, SHOP, STORE, ShopTest
from tools.testing import PROFIX, MappingSpec, build_profile, run_profix


class CheckTest(ShopTest):
    def report(self, profile, *arguments, status=0):
        self.write("cpu.pb.gz", profile)
        run = run_profix("check", "cpu.pb.gz", "--report=-", *arguments, status=status)
        return json.loads(run.stdout)["profiles"][0]

    def test_check_says_how_each_mapping_was_resolved_and_writes_nothing(self):
        self.write("cpu.pb.gz", shop.profile([SHOP.code, STORE.without_id()]))
        program, library = run_profix("check", *BINARIES, "cpu.pb.gz").text.split("\n\n")[1:]
        for text, image, identity in (program, SHOP, "build ID"), (library, STORE, "stacks"):
            self.assertRegex(text, rf"used: +{re.escape(str(image.path))}")
            self.assertRegex(text, f"identity: +{identity}")
            self.assertRegex(text, rf"bias: +{image.bias:#x} \(.*PT_LOAD")
            self.assertRegex(text, "source: +DWARF")
            self.assertRegex(text, "named: +100.0%")
        self.assertEqual([path.name for path in self.scratch.iterdir()], ["cpu.pb.gz"])

    def test_removed_stripped_and_swapped_libraries_get_different_messages(self):
        self.copy_fixture("repair/shop", "bin/shop")
        cases = {
            "missing": None,
            "stripped": "libstore-stripped.so",
            "refused": "libstore-other.so",
        }
        for mapping in STORE.code, STORE.without_id():
            causes = set()
            for status, library in cases.items():
                with self.subTest(status, build_id=mapping.build_id):
                    Path("bin/libstore.so").unlink(missing_ok=True)
                    if library:
                        self.copy_fixture(f"repair/{library}", "bin/libstore.so")
                    entry = self.report(shop.profile([SHOP.code, mapping]), "-pbin")["mappings"][1]
                    self.assertEqual(entry["status"], status)
                    tried = {Path(a["path"]).name for a in entry["tried"]}
                    self.assertIn("libstore.so", tried)
                    summary = run_profix("cpu.pb.gz", "-pbin").stderr
                    self.assertIn(entry["cause"], summary)
                    self.assertIn(entry["next_step"], summary)
                    causes.add(entry["cause"])
            self.assertEqual(len(causes), 3)

    def test_rebuilt_program_is_an_error_with_or_without_an_id(self):
        rebuilt = self.copy_fixture("repair/shop-other", "shop")
        for mapping, cause in (SHOP.code, "build ID"), (SHOP.without_id(), "does not fit"):
            with self.subTest(cause):
                path = self.write("cpu.pb.gz", shop.profile([mapping]))
                run = run_profix(rebuilt, path, "-o", "out.pb.gz", status=1)
                self.assertRegex(run.stderr, f"^profix: .*no named binary fits.*{cause}.*\n$")
                self.assertFalse(Path("out.pb.gz").exists())
                forced = self.report(shop.profile([mapping]), rebuilt, "--no-verify")
                self.assertEqual(forced["mappings"][0]["identity"], "overridden")

    def test_unverifiable_file_is_used_only_if_pointed_to(self):
        binary = self.copy_fixture("repair/shop")
        leaves = build_profile(
            [[min(SHOP.truth)]], [SHOP.without_id()._replace(filename=str(binary))]
        )
        self.assertEqual(self.report(leaves)["mappings"][0]["status"], "unverified")
        entry = self.report(leaves, "-p", self.scratch)["mappings"][0]
        self.assertEqual((entry["status"], entry["identity"]), ("named", "unverified"))

    def test_strict_goes_by_sample_weight(self):
        profile = build_profile([[min(SHOP.truth)], [0x123]], [SHOP.code])
        profile.sample[0].value, profile.sample[1].value = [9], [1]
        self.assertEqual(self.report(profile, SHOP.path)["named_percent"], 90)
        for option, status in {"--strict": 3, "--strict=90.1": 3, "--strict=90": 0}.items():
            with self.subTest(option):
                Path("out.pb.gz").unlink(missing_ok=True)
                run_profix(SHOP.path, "cpu.pb.gz", "-o", "out.pb.gz", option, status=status)
                self.assertTrue(Path("out.pb.gz").exists())

    def test_placeholders_do_not_satisfy_strict(self):
        final = self.symbolize(shop.profile(), SHOP.path, "--final")
        self.assertLess(self.report(final, "--final", "--strict", status=3)["named_percent"], 100)

    def test_report_has_exactly_the_documented_members(self):
        report = self.report(shop.profile(), SHOP.path)
        mapping = report["mappings"][0]
        manual = (PROFIX.parent / "docs/report.md").read_text()
        sections = dict(re.findall(r"^### (.*)\n((?:(?!#).*\n)*)", manual, re.M))
        for title, entry in {
            "Profile": report,
            "Mapping": mapping,
            "Attempt": mapping["tried"][0],
        }.items():
            cells = re.findall(r"^\| (`.*?) \|", sections[title], re.M)
            self.assertEqual(set(re.findall(r"`(\w+)`", " ".join(cells))), set(entry))

    def test_unreadable_profile_is_in_the_report(self):
        self.write("cpu.pb.gz", b"")
        run_profix("cpu.pb.gz", "--report", "report.json", status=1)
        (entry,) = json.loads(Path("report.json").read_text())["profiles"]
        self.assertEqual(
            entry, {"profile": "cpu.pb.gz", "output": None, "error": "cpu.pb.gz: is empty"}
        )

    def test_names_from_a_profile_stay_text(self):
        hostile = 'lib"\x1b[2J\nprofix: fake\x9b.so'
        profile = build_profile([[0x1800]], [MappingSpec(0x1000, 0x2000, 0, hostile)])
        shown = self.report(profile)["mappings"][0]["file"]
        self.assertEqual(shown, r'lib"\x1b[2J\x0aprofix: fake\xc2\x9b.so')
        run = run_profix("cpu.pb.gz", "-v")
        self.assertIn(shown, run.stderr)
        self.assertNotRegex(run.stderr, "\x1b|\x9b|\nprofix: fake")
