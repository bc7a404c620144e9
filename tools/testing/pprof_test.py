import unittest

from tools.testing import Frame, MappingSpec, build_profile, chains, pprof, stacks, wire


class WireTest(unittest.TestCase):
    def test_known_encodings(self):
        minus_one = "ff" * 9 + "01"
        cases = [
            (pprof.Sample([3, 270], [-1]), True, "0a03038e02 120a" + minus_one),
            (pprof.Sample([3, 270]), False, "0803 088e02"),
            (
                pprof.Location(150, line=[pprof.Line(1)], is_folded=True),
                True,
                "089601 22020801 2801",
            ),
            (pprof.Profile(string_table=["", "a"]), True, "3200 320161"),
            (pprof.Line(1, unknown=bytes.fromhex("7d01020304")), True, "0801 7d01020304"),
        ]
        for message, packed, encoding in cases:
            with self.subTest(message):
                self.assertEqual(wire.encode(message, packed), bytes.fromhex(encoding))
                self.assertEqual(wire.decode(type(message), bytes.fromhex(encoding)), message)

    def test_damage_is_refused(self):
        for encoding in ["48", "4880", "320561", "0b"]:
            with self.subTest(encoding), self.assertRaises(ValueError):
                pprof.decode(bytes.fromhex(encoding))


class ProfilesTest(unittest.TestCase):
    def test_stacks_share_locations_and_read_back(self):
        profile = build_profile([[0x10, 0x99], [0x10]], [MappingSpec(0x10, 0x20)])
        profile.function.append(pprof.Function(1, profile.intern("f")))
        profile.location[0].line.append(pprof.Line(1, 7))
        profile = pprof.decode(pprof.encode(profile))
        named = Frame("f", line=7)
        self.assertEqual([location.mapping_id for location in profile.location], [1, 0])
        self.assertEqual(chains(profile), {0x10: [named], 0x99: []})
        self.assertEqual(stacks(profile), [[named, Frame("")], [named]])
