"""What the gallery's pages say. Each item has words that no other has, so that its loss or its repetition shows."""

import itertools

ADJECTIVES = "Amber Brisk Calm Dusky Eager Fleet Golden Hardy Iron Jolly Keen Lucky Merry Noble Olive".split()
BIRDS = "Auk Bittern Curlew Dunlin Eider Fulmar Gannet Heron Ibis Jaeger Knot Loon Merlin Noddy Osprey".split()
PORTS = "Arklow Brixham Crail Dingle Eyemouth Fowey Girvan".split()
NAMES = [f"{a} {b} {number}" for number, b, a in itertools.product(["I", "II", "III"], BIRDS, ADJECTIVES)]
INTRODUCTION = (
    "The harbour office keeps these records for everyone who holds a berth. "
    "They are checked each spring against the slips in the pilot house, and corrected where the two differ."
)

VESSELS = [
    {"name": name, "port": PORTS[n % 7], "length": 6 + n % 23, "berth": f"{'ABCD'[n % 4]}{n + 1}", "fee": 400 + n}
    for n, name in enumerate(NAMES[:500])
]
MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
CATCHES = [
    {
        "name": name,
        **{
            f"{month}{year}": 1000 + 24 * n + 12 * y + m
            for y, year in enumerate("AB")
            for m, month in enumerate(MONTHS)
        },
    }
    for n, name in enumerate(NAMES[:80])
]
CODE = [
    line
    for n in range(60)
    for line in [
        f"def height_at_station_{n}(hour):",
        f"    level = base_level({n}) + swing(hour, {n + 100})",
        f"    if level < {n + 200}:",
        f"        return shallow_warning({n + 300})",
        "",
    ]
]
TABS = [
    {
        "label": "Sailing boats",
        "text": "Masts above twelve metres must call the bridge keeper an hour before they arrive.",
    },
    {"label": "Motor boats", "text": "Engines are to be stopped while fuel is taken on at the eastern pontoon."},
    {"label": "Trawlers", "text": "Nets may be spread on the long quay from dusk until the market opens."},
]
SAMPLES = [
    {"label": "Python", "language": "python", "code": "client = tides.Client(key)\nprint(client.heights('north'))"},
    {
        "label": "Node",
        "language": "js",
        "code": "const gauge = new Gauge(key);\nconsole.log(await gauge.read('south'));",
    },
    {"label": "Shell", "language": "sh", "code": "tidectl fetch --station east --format csv"},
]
FAQ = [
    {
        "question": "Can I keep a berth over the winter?",
        "answer": "Winter berths run from November to March at half the summer rate.",
    },
    {"question": "Is there power on the pontoons?", "answer": "Every berth has a metered socket of sixteen amps."},
    {"question": "May I live aboard?", "answer": "Only for twenty-eight nights in any one year."},
    {"question": "How do I cancel?", "answer": "Write to the office and give six weeks of notice."},
]
PLANS = [
    {"name": "Dinghy", "about": "A place on the slipway rack, with a locker for sails.", "monthly": 19, "yearly": 187},
    {"name": "Cruiser", "about": "A pontoon berth with water and a parking permit.", "monthly": 74, "yearly": 733},
    {"name": "Fleet", "about": "Five berths side by side and the use of the crane.", "monthly": 295, "yearly": 941},
]
NOTICES = [
    {
        "title": f"Notice for the {name}",
        "text": f"Her mooring chain number {n + 700} is due for inspection at {PORTS[n % 7]}.",
    }
    for n, name in enumerate(NAMES[:200])
]
SLIDES = [
    {"title": f"Season of the {bird}", "text": f"We counted {n + 40} pairs of {bird} on the outer wall."}
    for n, bird in enumerate(BIRDS[:13])
]
TREE = [
    {
        "label": f"{port} district",
        "children": [
            {
                "label": f"{port} {place}",
                "children": [{"label": f"{port} {place} {part}"} for part in ["ladder", "lamp"]],
            }
            for place in ["pier", "basin"]
        ],
    }
    for port in PORTS[:4]
]
OPERATIONS = [
    {
        "method": method,
        "path": f"/{bird.lower()}s/{{id}}",
        "summary": f"{verb} one {bird} record",
        "parameter": f"{method}{bird}Filter",
        "field": f"{bird.lower()}Wingspan",
        "model": bird,
    }
    for bird in BIRDS[:10]
    for method, verb in [("get", "Fetch"), ("put", "Replace"), ("delete", "Erase")]
]

SHARED = {
    name.lower(): globals()[name]
    for name in "INTRODUCTION VESSELS CATCHES CODE TABS SAMPLES FAQ PLANS NOTICES SLIDES TREE OPERATIONS".split()
}


def rows(records):
    return [" ".join(map(str, record.values())) for record in records]


def fields(records, *names):
    return [str(record[name]) for record in records for name in names]


def labels(nodes):
    """Of the leaves, since a parent's label is a part of its children's."""
    return [label for node in nodes for label in (labels(node["children"]) if "children" in node else [node["label"]])]
