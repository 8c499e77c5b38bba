import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pointspeak.errors import UsageError
from pointspeak.io import ReadOptions, load
from pointspeak.io.tokens import Dialect, tokenize

from .checks import cause, positions, read_all, saved

POINTS = np.random.default_rng(0).uniform(-5, 5, (30, 3)).round(3)


def table(pattern="{x},{y},{z}", points=POINTS):
    lines = (pattern.format(x=x, y=y, z=z, i=i) for i, (x, y, z) in enumerate(points.tolist()))
    return "\n".join(lines) + "\n"


SAME_TABLES = {
    "no header": table(),
    "spaces": table("  {x}   {y} {z} "),
    "tabs": "X\tY\tZ\n" + table("{x}\t{y}\t{z}"),
    "aligned tabs": table("\t{x}\t\t{y}\t\t{z}"),
    "bars": table("{x}|{y}|{z}"),
    "comma and space": "x, y, z\n" + table("{x}, {y}, {z}"),
    "decimal commas": "X;Y;Z\n" + table("{x};{y};{z}").replace(".", ","),
    "decimal commas and spaces": table("{x} {y} {z}").replace(".", ","),
    "quoted decimal commas": '"x","y","z"\n' + table('"{x}","{y}","{z}"').replace(".", ","),
    "byte order mark": "\ufeffx,y,z\n" + table(),
    "windows": ("x,y,z\n" + table()).replace("\n", "\r\n"),
    "old mac": ("x,y,z\n" + table()).replace("\n", "\r"),
    "no last newline": table().strip(),
    "title": "Survey 12, 5 May 2024\n\nx,y,z\n" + table(),
    "padded title": "sep=,\nSurvey,,\n,,\nx,y,z\n" + table(),
    "title without header": "Chair, scanned twice\n" + table(),
    "units": "Z [m],X (m),Y (m)\nm,m,m\n" + table("{z},{x},{y}"),
    "spaced units": "# X (m) Y (m) Z (m)\n" + table("{x} {y} {z}"),
    "empty rows": "\n\nx,y,z\n" + table("{x},{y},{z}\n\n,,"),
    "trailing separator": "x;y;z;\n" + table("{x};{y};{z};"),
    "empty first column": table(",{x},{y},{z}"),
    "comments": "# made by 1 2 3\n" + table("{x} {y} {z} # point\n// note"),
    "later columns": "id,Name,z,y,x\n" + table('{i},"oak, ""old""",{z},{y},{x}'),
    "inch marks": "x,y,z,note\n" + table('{x},{y},{z},5" pipe'),
    "survey": "Point,Northing,Easting,Elevation\n" + table("{i},{y},{x},{z}"),
    "pandas": ",x,y,z\n" + table("{i},{x},{y},{z}"),
    "pandas without names": "0,1,2\n" + table(),
    "named points": table("P{i},{x},{y},{z}"),
    "count": "30\n" + table("{x} {y} {z}"),
    "two scans": "10\n" + table(points=POINTS[:10]) + "20\n" + table(points=POINTS[10:]),
    "two headers": "x,y,z\n" + table(points=POINTS[:9]) + "x,y,z\n" + table(points=POINTS[9:]),
    "footer": table("{x} {y} {z}") + "\nTotal points: 30\nEnd\n",
    "totals": "id,x,y,z\n" + table("{i},{x},{y},{z}") + "Total,900,800,700\n",
    "intensity": table("{x} {y} {z} 0.{i}"),
    "remarks": table("{x} {y} {z}", POINTS[:25]) + table("{x} {y} {z} big tree", POINTS[25:]),
    "exponents": table("{x:+.6E} {y:.18e} {z}"),
    "accountants' minus": re.sub(r"-([\d.]+)", r"(\1)", table()),
    "printed tuples": table("({x}, {y}, {z})"),
    "printed array": "[" + table(" [{x} {y} {z}]").strip() + "]",
    "printed array, padded": "[" + table(" [{x:7.3f} {y:7.3f} {z:7.3f} ]").strip() + "]",
    "cells of two lines": '"note","Y\n(m)","X\n(m)","Z\n(m)"\n'
    + table('"a\nb",{y},{x},{z}', POINTS[:9])
    + table("c,{y},{x},{z}", POINTS[9:]),
    "unknown names": "Rechtswert;Hochwert;H\xf6he\n" + table("{x};{y};{z}"),
    "paraview": '"T","Points:0","Points:1","Points:2"\n' + table("{i}.5,{x},{y},{z}"),
    "cloudcompare": "//X Y Z Scalar field Nx Ny Nz\n30\n" + table("{x} {y} {z} {i}.5 0 0 1"),
    "numpy header": "# x, y, z\n" + table("{x:.18e} {y:.18e} {z:.18e}"),
    "quoted header, spaces": '"id" "X" "Y" "Z"\n' + table("{i} {x} {y} {z}"),
    "velodyne": "intensity,Points_m_XYZ:0,Points_m_XYZ:1,Points_m_XYZ:2\n"
    + table("{i},{x},{y},{z}"),
    "long preamble": "".join(f"setting {n}: 1.5\n" for n in range(60)) + table("{x} {y} {z}"),
    "title of numbers": "Scan 2 3\n" + table("{x} {y} {z}"),
    "title with a date": "Scanned 12.03.2024 10:30\n" + table("{x} {y} {z}"),
    "title and date cells": "Site 4;12.03.2024;10:30\nX;Y;Z\n" + table("{x};{y};{z}"),
    "origin above a header": "Origin;100.5;200.5\nX;Y;Z\n" + table("{x};{y};{z}"),
    "numeric cells above a header": "2024,3,12\nx,y,z\n" + table(),
    "end of file mark": table("{x} {y} {z}") + "\x1a",
    "spaces and semicolons": table("{x} ; {y} ; {z}").replace(".", ","),
    "no-break spaces": "x;y;z\n" + table("\xa0{x};{y}\xa0;{z}"),
    "typographic minus": table().replace("-", "\u2212"),
}


@pytest.mark.parametrize("text", SAME_TABLES.values(), ids=SAME_TABLES)
def test_a_table_as_people_save_it(tmp_path, either_parser, text):
    shape = load(saved(tmp_path / "a.csv", text))
    assert positions(shape) == pytest.approx(POINTS, abs=1e-6)
    assert (shape.measures.dropped, shape.colors) == (0, None)


@pytest.mark.parametrize("marks", [",.", ".,", " ,"])
def test_grouped_thousands(tmp_path, marks):
    text = table("{x:,.1f};{y:,.1f};{z:,.1f}", POINTS * 1000).translate(str.maketrans(",.", marks))
    assert positions(load(saved(tmp_path / "a.csv", text))) == pytest.approx(
        POINTS * 1000, abs=1e-3
    )


@pytest.mark.parametrize(
    "text",
    [
        table("20111104T013210.87,{i},34,{x},{y},{z},6.2"),
        table("{i} 7 3 {x} {y} {z}"),
        table("17000000{i:02}.25,0.5,0.25,{x},{y},{z}"),
        "a,b,c,d,e,f\n" + table("{y},{z},{x},{x},{y},{z}"),
    ],
)
def test_ambiguous_columns_point_to_the_option(tmp_path, text):
    path = saved(tmp_path / "a.csv", text)
    assert "--columns" in cause(path)
    assert positions(load(path, columns="4,5,6")) == pytest.approx(POINTS, abs=1e-6)


@pytest.mark.parametrize("tail", ["{i} 80 90", "0.48 0.6 0.64"])
def test_a_height_map_is_not_taken_for_numbered_rows(tmp_path, tail):
    shape = load(saved(tmp_path / "a.xyz", table("{i} 7 {z} " + tail)))
    assert shape.measures.extent == (29, 0, np.ptp(POINTS[:, 2]))


def test_row_names_without_a_heading_are_not_taken_for_x(tmp_path):
    text = '"x" "y" "z"\n' + table('"{i}" {x} {y} {z}')
    assert "--columns" in cause(saved(tmp_path / "r.txt", text))


def test_columns_by_name(tmp_path):
    path = saved(tmp_path / "a.csv", "t,A,B,C\n" + table("{i},{z},{x},{y}"))
    assert positions(load(path, columns="b, c, a")) == pytest.approx(POINTS, abs=1e-6)
    assert "no field 'q'" in cause(path, columns="a,b,q")
    assert "no column 9" in cause(path, columns=(1, 2, 9))


@pytest.mark.parametrize("columns", ["0,1,2", "1,2", "1,1,2", "x,,z", "3"])
def test_wrong_columns_are_a_usage_error(columns):
    with pytest.raises(UsageError):
        ReadOptions(columns)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (table() + "1.5,oops,2.5\n" + table(), "line 31: 'oops' is not a number"),
        ("x,y,z\n1.5,1_0,2.5\n" + table(), "line 2: '1_0' is not a number"),
        ("x,y,z\n#DIV/0!,1,2\n" + table(), "line 2: '#DIV/0!' is not a number"),
        ("about 3,1.5,2.5\n" + table(), "line 1: 'about 3' is not a number"),
        (table("{x:.3f},{y:.3f},{z:.3f}").replace(".", ","), "semicolons"),
        ("id,x,y\n" + table("{i},{x},{y}"), "--columns"),
        ("part,length,mass,price\n" + table("p{i},{x},{y},{z}"), "--columns"),
        (table() + "lost data\n" + table(), "line 31: 'lost data'"),
        (table() + "1.5,2.5", "line 31: it is cut short"),
        (table("{x} {y} {z} 1 2 3") + "1.5 2.5 3", "line 31: it is cut short"),
        (table() + "1,5,2,5,3,5\n" + table(), "line 31: it has 6 values"),
        ("x,y,z\n" + table().replace(".", ",").replace(",0", ",1"), "semicolons"),
        ("31\n" + table(), "declares 31 points and holds 30"),
        (table() + "\0" * 100, "it is binary"),
        (table().encode("utf-16"), "save it as UTF-8"),
        ("x,y,z\n", "no rows"),
        (table("{x},{y}"), "no rows"),
        ("nan nan nan\n" * 5, "all its 5 points are NaN"),
    ],
)
def test_a_damaged_table_names_the_cause(tmp_path, either_parser, text, expected):
    assert expected in cause(saved(tmp_path / "a.txt", text))


def test_missing_values_are_dropped_and_counted(tmp_path, either_parser):
    gaps = "NA,1,2\nnan,1,2\n1,,2\n1,2,-inf\nNA,NA,NA\n1.#QNAN,1,1\n1e999,0,0\n-nan(ind),1,1\n"
    shape = load(saved(tmp_path / "a.csv", "x,y,z\n" + gaps + table() + gaps))
    assert (shape.measures.points, shape.measures.dropped) == (30, 16)


@pytest.mark.parametrize(
    ("tail", "color"),
    [
        ("200 120 40", [200, 120, 40]),
        ("-1035 200 120 40", [200, 120, 40]),
        ("117 73 49 255", [117, 73, 49]),
        ("0.2 0.4 0.6", [51, 102, 153]),
        ("0 0.6 0.8", None),
        ("0 0.6 -0.8 200 120 40", [200, 120, 40]),
    ],
)
def test_unnamed_colours_are_told_from_normals(tmp_path, tail, color):
    colors = load(saved(tmp_path / "a.xyz", table("{x} {y} {z} " + tail))).colors
    assert (None if colors is None else colors[0].tolist()) == color


def test_degrees_are_stretched_to_metres(tmp_path):
    text = "lat,lon,alt\n60,10,0\n60.0001,10,0\n60,10.0002,11.132\n"
    shape = load(saved(tmp_path / "a.csv", text))
    assert shape.measures.extent == pytest.approx((2e-4, 1e-4, 11.132))
    assert np.ptp(shape.points, axis=0) == pytest.approx(11.132, rel=1e-4)


def test_split_by_a_column_of_words_or_numbers(tmp_path, either_parser):
    text = table("{x},{y},{z},office chair,7", POINTS[:9]) + table(
        "{x},{y},{z},bin,2.0", POINTS[9:]
    )
    path = saved(tmp_path / "a.csv", "x,y,z,Class,id\n" + text)
    for field, items in [("class", ["bin", "office chair"]), ("5", [2, 7])]:
        found = [(shape.item, shape.measures.points) for shape in read_all(path, split_by=field)]
        assert found == list(zip(items, [21, 9], strict=True))


@pytest.mark.parametrize("pattern", ["%r", "%.18e", "%.9g", "%.6f", "%.22f"])
def test_the_compiled_parser_rounds_as_python_does(pattern):
    random = np.random.default_rng(0)
    numbers = random.normal(size=20_000) * 10.0 ** random.integers(-50, 50, 20_000)
    words = [pattern % number for number in numbers.tolist()]
    values = tokenize(" ".join(words).encode() + b"\n", Dialect(), compile=True)[0].values
    is_parsed = values != np.inf
    assert is_parsed.mean() > 0.4
    assert (values == np.array(list(map(float, words))))[is_parsed].all()


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.sampled_from([*'0019+-.,;eE "\t\n/x', "nan", "0" * 12, "12345678"]), max_size=30),
    st.sampled_from([None, b",", b";", b"\t"]),
    st.sampled_from([None, ".", ","]),
    st.booleans(),
)
def test_both_parsers_agree(pieces, separator, decimal, quoted):
    text, dialect = (
        "".join(pieces).encode() + b"\n",
        Dialect(separator, None, decimal, False, quoted),
    )

    def parsed(compile):
        lines, count = tokenize(text, dialect, compile=compile)
        values = lines.parse(np.arange(len(lines.starts)))
        return count, lines.starts, lines.ends, lines.first, lines.widths, *values

    np.testing.assert_equal(parsed(True), parsed(False))
