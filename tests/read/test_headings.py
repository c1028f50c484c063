"""Each rule for header rows, on the smallest file that needs it and on one just across its line.

In these files "/" ends a line, ">" marks the line of the names, and "*" the table's first row.
"""

import pytest

from eigenlens._read.layout.headings import find_headings, is_flag_row
from eigenlens._read.layout.layout import usual_width
from eigenlens._read.layout.names import column_names
from eigenlens._read.layout.sample import Sample
from eigenlens._read.read_options import ReadOptions
from eigenlens._read.text.splitting import split

ROWS = "p,1.5,20,7/q,2.5,35,4/r,0.5,10,9"
BARE = "1.5,20,7/2.5,35,4/0.5,10,9"
WHOLE = "3,20,7/5,35,4/4,10,9/3,12,5/5,30,6"
WIDE = "5,7,3,8,2,6,4,9/4,2,9,1,7,3,8,5/6,8,1,5,9,2,7,3/2,5,6,9,3,8,1,4/7,3,8,2,5,9,6,1"
YEARS = ",".join(f"{year}年" for year in range(2011, 2019))
CASES = {
    "rising numbers after an empty line": f">a,b,c//*100,2000,30000/{WHOLE}",
    "wavelengths after a short title": f"Made,by,us//>town,400,410,420/*{ROWS}",
    "one quantity for names, after an empty line": f"Survey,,the,towns//>town,area,area,rent/*{ROWS}",
    "flags alone under the names": f">a,b,c/,flag,/*{BARE}",
    "a spoilt row under a title": f"Made,,,by/s,,,3/>town,a,b,c/*{ROWS}",
    "settings a line below a title": f"Survey,of,the,towns//Gain,2,,/Unit,,,/>town,a,b,/*{ROWS}",
    "a short line under a title": f"Survey,of,the,towns/Gain,2/>town,a,b,/*{ROWS}",
    "a comment for names, and a spoilt row": f"># a,b,c/*,,3/{BARE}",
    "a long title above bare numbers": f"A,title,that,has,many,commas/,,3/>a,b,/*{BARE}",
    "a quarter of the names missing": f">a,b,c,d,e,f,,/{YEARS}/*{WIDE}",
    "three of eight names missing": f"a,b,c,d,e,,,/>{YEARS}/*{WIDE}",
    "one setting above the only column": "Gain,2/>town,a/*p,1/q,2/r,4",
    "codes with a label": f">town,a,b,c/code,17,12,45/*{ROWS}",
    "two numbers beside an empty corner": ">,500,9000/*0,3,20/1,5,35/2,4,10",
    "numbers like years above others like them": "*1950,2005,1990/1500,2500,1700/2300,900,2200",
    "better names after an empty line": f"Survey,of,the,towns//>town,a1,b1,c1/*{ROWS}",
    "units after an empty line": f">town,a,b,c//,kg,cm,shops/*{ROWS}",
    "names of which one is a unit": f"Survey,of,the,towns//>town,kg,rent,shops/*{ROWS}",
    "names that are all flags": f">town,flag,status,qc/*{ROWS}",
    "two languages after settings": f"Gain,2//>town,area,rent,shops/Ort,Fläche,Miete,Läden/*{ROWS}",
    "two languages after a title": f"Towns/>town,area,rent,shops/Ort,Fläche,Miete,Läden/*{ROWS}",
    "a first row of gaps": f"*NA,NA,NA/{BARE}",
    "a first row with one number": f"*,,7/{BARE}",
    "a setting above bare numbers": f"Gain: high,2/*{BARE}",
    "a count above bare numbers": f"3//*{BARE}",
    "gaps after an empty line": f"*1.5,20,7//{BARE}",
    "values and flags": f">town,rain,rain,wind/,value,flag,value/*{ROWS}",
    "names of which one is a flag": f"code,A1,A2,B1/>town,rain,status,wind/*{ROWS}",
    "gaps without a label": f">town,a,b,c/*,NA,NA,NA/{ROWS}",
    "one unit for all": f">a,b,c/kg,kg,kg/*{BARE}",
    "units for half": ">a,b/kg,share/*1.5,20/2.5,35/0.5,10",
    "a unit among marks": f">a,b,c/*kg,lost,lost/{BARE}/1,lost,2",
    "one year for all": f">a,b,c/2020年,2020年,2020年/*{BARE}",
    "one word without a label": f">town,a,b,c/,share,share,share/*{ROWS}",
    "typos in every cell": f">town,a,b,c/*s,1o,2O,3l/{ROWS}",
    "one name like a typo": f">town,a,b,c/Ort,2D,Miete,Läden/*{ROWS}",
    "two words in a wide row": f">a,b,c,d,e,f,g,h/*lost,ill,,,,,,/{WIDE}",
    "names under one merged cell": f">a,b,c,d,e,f,g,/,,,,,,left,right/*{WIDE}",
    "a header as a comment, and units": f"># a,b,c/kg,kg,kg/*{BARE}",
    "a sparse line of codes": f"town,size,,money/>,A1,A2,B2/*{ROWS}",
    "settings above the names": f"1,2,3/>a,b,c/*{BARE}",
    "a line of words among few rows": "*1.5,20,7/2.5,35,4/0.5,10,9/ill,lost,away/1,2,3",
    "a line of marks among the rows": f"*1.5,20,7/ill,ill,ill/{BARE}",
    "a word in the only column": ">town,a/*p,/q,lost/r,1/s,2/t,4",
    "fractions without a label": f">town,a,b,c/*,1.5,2.5,3.5/{ROWS}",
    "a first row that counts": f">a,b,c/*1,2,3/{BARE}",
    "numbered columns": f">town,a,b,c/,1,2,3/*{ROWS}",
    "codes with zeros": f">town,a,b,c/,07,02,15/*{ROWS}",
    "one number with a zero": f">town,a,b,c/*,07,2,15/{ROWS}",
    "two years without a label": ">a,b/2020,2019/*1.5,20/2.5,35/0.5,10",
    "numbers like years throughout": ">a,b,c/*1990,2005,1950/1991,2001,1940/1985,2010,1960",
    "a first label that is missing": "*,1.5,20/,2.5,35/p,0.5,10/q,4,2",
    "falling wavelengths": f">900,700,650/*{BARE}",
    "large numbers in no order": f"*900,300,650/{WHOLE}",
    "years in no order": f">2020,2018,2021/*{BARE}",
    "two years": ">town,2019,2020/*p,1500,2500/q,2300,900",
    "one year alone": "*2020/1500/2500",
    "a word and one year": ">age,2020/*3,1500/5,2500",
    "years above years": "*1950,1990,2005/1940,1991,2001/1960,1985,2010",
    "a run of years above years": ">2019,2020,2021/*1940,1991,2001/1960,1985,2010",
    "months": ">202401,202402,202405/*200500,300100,100200/100700,200300,400100",
    "a long run": f">1,2,3,4,5,6,7,8/*{WIDE}",
    "a short run": "*1,2,3,4/5,7,3,8/4,2,9,1/6,8,1,5",
    "a short run beside an empty corner": ">,1,2,3/*0,5,7,3/1,4,2,9/2,6,8,1",
    "rows that are all runs": "*1,2,3,4,5/2,4,6,8,10/3,6,9,12,15",
    "a constant row": f"*5,5,5,5,5,5,5,5/{WIDE}",
    "a rising row": f"*1,2,3,4,5,6,7,9/{WIDE}",
    "doses, of which half are large": f">1,2,5,10,20,50,100,200/*{WIDE}",
    "a rising row with three large numbers": f"*1,2,3,5,9,50,100,200/{WIDE}",
    "two large numbers": "*500,9000/3,20/5,35/4,10",
    "fractions above fractions": "*0.5,1.5,4.5/1.5,2.2,7.1/2.5,3.5,4.4/0.5,1.1,9.3",
    "large beside five rows": f">9,90,95/*{WHOLE}",
    "large beside four rows": "*20,200,205/3,20,7/5,35,4/4,10,9/3,12,5",
    "huge beside four rows": ">30,300,305/*3,20,7/5,35,4/4,10,9/3,12,5",
    "infinities": "*-inf,1,inf/1,2,inf/-inf,3,4/2,2,2",
    "codes above years": f">code,A1,A2,B1/year,2019,2020,2021/*{ROWS}",
    "codes above eras": f">code,A1,A2,B1/year,令和元年,令和2年,令和3年/*{ROWS}",
    "a run of five": ">1,2,3,4,5/*5,7,3,8,2/1,2,3,4,5/6,8,1,5,9",
    "a run in tenths": ">0.1,0.2,0.3,0.4,0.5/*0.5,0.7,0.3,0.8,0.2/0.1,0.2,0.9,0.1,0.7",
    "the names that pandas gives two columns": ">0,1/*1.5,2.5/3.5,1.2/0.5,0.7",
    "years, and later a row like them": ">2018,2020,2021/*3,5,4/1990,1991,1995",
    "three large numbers among six": "*1,2,4,100,200,300/5,7,3,8,2,6/4,2,9,1,7,3",
    "four large numbers among ten": "*1,2,3,4,5,7,100,200,300,400/5,7,3,8,2,6,4,9,1,2/4,2,9,1,7,3,8,5,3,4",
    "large numbers that rise with a tie": f"*500,500,9000/{WHOLE}",
    "large numbers that fall with a tie": f"*900,900,650/{WHOLE}",
    "wavelengths that fall by one and by more": f">900,899,650/*{WHOLE}",
    "wavelengths above two rows": ">400,410,450/*3,20,7/5,35,4",
    "ten ranges above four rows": "*25,300,305/3,20,7/5,35,4/4,10,9/3,12,5",
    "ten ranges below four rows": "*-17,300,305/3,20,7/5,35,4/4,10,9/3,12,5",
    "an empty corner after a margin": ">,,5,9/*,p,3,20/,q,5,35/,r,4,10",
    "two numbers without a label, one with a zero": ">town,a,b/*,07,15/p,1.5,20/q,2.5,35/r,0.5,10",
    "one number like a year": f">town,a,b,c/*s,2020,,/{ROWS}",
    "one word in every cell of the first row": f">town,a,b,c/*s,shut,shut,shut/{ROWS}",
    "R's header over two variables": ">a,b/*p,1,2/q,4,1",
    "R's header and a spoilt row": f">a,b,c/*s,shut,shut,shut/{ROWS}",
    "a title above two bare columns": "Readings/*1.5,20/2.5,35/0.5,10",
    "names that are units, under one unit": f",kg,kg,kg/>town,m,g,s/*{ROWS}",
    "one of three names missing": f"a,b,/>2019年,2020年,2021年/*{BARE}",
    "three of eight names missing, above units": f">a,b,c,d,e,,,/kg,g,m,cm,km,s,ha,t/*{WIDE}",
    "two groups above codes": "arts,arts,sport,sport/>A1,A2,B1,B2/*1.5,20,7,3/2.5,35,4,8",
    "one quantity above years": ">rain,rain,rain,rain/2018年,2019年,2020年,2021年/*1.5,20,7,3/2.5,35,4,8",
    "three lines of settings": f"1,2,3/4,6,5/9,7,8/>a,b,c/*{WHOLE}",
    "four rows before a line of words": f"*1,2,3/4,6,5/9,7,8/3,1,2/ill,lost,away/{WHOLE}",
    "settings as wide as the table": "Device,UV-7/Points,3/>wavelength,signal/*400,0.5/410,0.7/430,0.2",
    "three header rows": ">town,area,rent/Ort,Fläche,Miete/町,面積,家賃/*p,1.5,20/q,2.5,35",
    "three settings in words": "Device,lamp/User,lab/Mode,scan/>wavelength,signal/*400,0.5/410,0.7/430,0.2",
    "a number and a word for settings": "Run,1/Mode,scan/>wavelength,signal/*400,0.5/410,0.7/430,0.2",
    "sparse groups, names and a spoilt row": f"town,men,,women/>town,a,b,c/*s,shut,shut,shut/{ROWS}",
    "a short title, names, a gap, large numbers": f"Made,by/>a,b,c//*100,2000,30000/{WHOLE}",
    "flags after an empty row": f">town,rain,rain,rain/,,,/,,quality,flag/*{ROWS}",
    "a line of words soon after the first row": f">a,b,c/*1,2,4/ill,lost,away/{WHOLE}",
    "no names, and a first row of gaps without a label": f"*,NA,NA,NA/{ROWS}",
    "one quantity under one station": f",Aue,Aue,Aue/>date,rain,rain,rain/*{ROWS}",
    "an instrument's line above the names": f"Sample: A,Operator: B,Lamp: on/>a,b,c/*{BARE}",
    "a comment for names, and a row of one word": f"># a,b,c/*shut,shut,shut/{BARE}",
    "years without a label, above numbers like them": ">town,a,b/,2020,2019/*p,1500,2500/q,2300,900",
    "no names, and a gap in the first cell": f"*,20,7/{BARE}",
    "dashes for units": f">town,a,b,c/-,-,-,-/*{ROWS}",
    "dashes beside a label": f">town,a,b,c/*s,-,-,-/{ROWS}",
    "numbers above codes": f",01,02,05/>town,A1,A2,B1/*{ROWS}",
    "scaled units under names like units": ">sample,Cu,Zn,K,Mg/,1000 t,1000 t,10^6,$m/*p,1.5,2,7,3/q,2,5,4,8",
    "scaled units under codes": f">国,CO2,NO2,SO2/,10億ドル,100万t,1000km2/*{ROWS}",
    "sizes under years": f">town,2019,2020,2021/,n=12,n=14,n=9/*{ROWS}",
    "scaled units that look like typos": f">県,米,麦,豆/,1000t,100t,t/*{ROWS}",
    "scaled units beside a label": f">town,a,b,c/*s,100t,1000t,100t/{ROWS}",
    "unknown units under names, half like units": ">sample,Cu,K/,NTU,wt%/*p,1.5,20/q,2.5,35",
    "words without a label under codes": f"town,A1,A2,rent/>,area,size,shops/*{ROWS}",
    "words without a label under a title with a number": f"Survey,of,towns,7/>,area,rent,shops/*{ROWS}",
    "words without a label under a remark": f"Note: all,is,in,kg/>,area,rent,shops/*{ROWS}",
    "two rows without a label": f",size,money,B1/>,area,rent,shops/*{ROWS}",
    "full marks above years": f"max,100,100,50/>town,2019,2020,2022/*{ROWS}",
    "full marks above two years": "max,100,50/>town,2019,2020/*p,3,20/q,5,35/r,4,10",
    "full marks above wavelengths": f"max,100,100,50/>nm,400,410,420/*{ROWS}",
    "a second row that is only large": f"*s,1,20,5/t,400,470,900/{ROWS}",
    "a second row that counts": f"*3,20,7/4,5,6/{WHOLE}",
    "a second number like a year": "*s,3/,2020/u,5/v,4/w,6",
    "column letters above names": f"A,B,C,D/>town,area,rent,shops/*{ROWS}",
    "column letters above years": f"A,B,C,D/>town,2019,2020,2021/*{ROWS}",
    "column letters above names alone": f"A,B,C/>area,rent,kg/*{BARE}",
    "letters for names, above units": f">A,B,C,D/text,kg,cm,m/*{ROWS}",
    "letters for names, above one word": f">A,B,C,D/,score,score,score/*{ROWS}",
    "settings in one line": f"Class,2B,Teacher,Smith/>town,area,rent,shops/*{ROWS}",
    "names of which one could be a setting": f">class,term,rent,shops/Ort,Zeit,Miete,Läden/*{ROWS}",
}


def sample_of(text):
    rows = split("".join(line.lstrip(">*") + "\n" for line in text.split("/")), ",")[0].filled()
    return Sample(rows, usual_width(rows, ReadOptions(), ""), ())


@pytest.mark.parametrize("case", CASES)
def test_the_lines_of_the_names_and_of_the_first_row(case):
    marked = {line[0]: number for number, line in enumerate(CASES[case].split("/"), 1) if line}
    found = find_headings(sample := sample_of(CASES[case]))
    names = None if found.names is None else sample.rows.lines[found.names]
    assert (names, sample.rows.lines[found.first_row]) == (marked.get(">"), marked["*"])


@pytest.mark.parametrize(
    ("above", "names"),
    [
        ("Note: rounded/,,,women/town,n,pay,n", "town,n,pay,women n"),
        ("Note: rounded,,,women/town,n,pay,n", "town,n,pay,n"),
        ("Table,,,7/town,n,pay,n", "town,n,pay,n"),
        (",,,women//town,n,pay,n", "town,n,pay,n"),
        ("Made,by/town,,b,c", "town,,b,c"),
        ("town,rain,,wind/,mm,flag,km", "town,rain,rain flag,wind"),
        ("town,rain,rain,wind/,value,flag,value", "town,rain,rain flag,wind"),
    ],
)
def test_what_the_other_header_rows_add_to_the_names(above, names):
    found = find_headings(sample := sample_of(f"{above}/{ROWS}"))
    assert column_names(sample, found, slice(found.first_row, None), "") == names.split(",")


def test_the_other_header_rows_are_those_around_the_names():
    found = find_headings(sample_of(f"Towns/code,A1,A2,B1/town,a,b,c/,kg,kg,m/{ROWS}"))
    assert (found.names, found.others) == (2, (1, 3))


def test_a_file_may_end_with_its_header():
    assert find_headings(sample_of("town,a,b/year,2019,2020")).first_row == 2


@pytest.mark.parametrize(("n_before", "is_seen"), [(199, True), (200, False)])
def test_a_row_is_judged_by_its_first_200_cells(n_before, is_seen):
    assert is_flag_row(sample_of("kg," * n_before + "flag/" + "1," * n_before + "2"), 0) == is_seen
