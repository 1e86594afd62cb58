"""The figures printed in Bhandari, Anastasopoulos and Pfoser (2023). Always shown as "reported"."""

from ..experiments.pair_measures import CO_OCCURRENCE, PREDICTED, RANDOM, TRUE, count_label

CITATION = (
    "Bhandari, Anastasopoulos and Pfoser, “Are Large Language Models Geospatially Knowledgeable?” (2023)"
)

# Mean error in km and answer rate in per cent, by model, template and number of examples.
TABLE_1 = {
    ("OPT-6.7B", 1, 0): (3085, 21),
    ("OPT-6.7B", 1, 3): (7714, 98),
    ("OPT-6.7B", 2, 0): (3009, 43),
    ("OPT-6.7B", 2, 3): (7304, 99),
    ("OPT-13B", 1, 0): (2452, 18),
    ("OPT-13B", 1, 3): (6830, 98),
    ("OPT-13B", 2, 0): (2780, 22),
    ("OPT-13B", 2, 3): (6052, 98),
    ("LLaMA-7B", 1, 0): (1082, 84),
    ("LLaMA-7B", 1, 3): (1634, 99),
    ("LLaMA-7B", 2, 0): (521, 10),
    ("LLaMA-7B", 2, 3): (1469, 99),
    ("LLaMA-13B", 1, 0): (864, 89),
    ("LLaMA-13B", 1, 3): (1069, 99),
    ("LLaMA-13B", 2, 0): (386, 31),
    ("LLaMA-13B", 2, 3): (1634, 99),
    ("Alpaca-7B", 1, 0): (1799, 76),
    ("Alpaca-7B", 2, 0): (2158, 99),
}
TABLE_1_EARLIER_WORK = {"Word2Vec": 2612, "BERT-L": 3077, "GPT-2": 4498}  # quoted from Liétard et al. (2021)

# Spearman's coefficient for near, close to, far from, and.
TABLE_2 = {
    "Distance and generation": (-0.33, -0.32, 0.03, -0.12),
    "Co-occurrence and generation": (0.24, 0.24, 0.09, 0.26),
    "Prompt city and generation": (0.04, 0.04, 0.01, 0.01),
    "Generated city and generation": (0.13, 0.14, 0.13, 0.30),
    "Distance and co-occurrence": (-0.20, -0.20, -0.20, -0.20),
}

# Mean error in km over the contiguous US, and within census divisions.
TABLE_3 = {
    TRUE: (190.41, 56.78),
    RANDOM: (1440.01, 483.15),
    CO_OCCURRENCE: (1237.01, 425.64),
    count_label("and"): (1359.51, 453.73),
    count_label("near"): (750.66, 328.91),
    count_label("close to"): (782.22, 324.06),
    count_label("far from"): (1383.23, 455.76),
    PREDICTED: (346.65, 177.41),
}

FIGURE_2_CITY = "Albany"
FIGURE_4_CITIES = ("Albany", "Fort Worth", "Havre", "Fresno")
FIGURE_5_CITIES = ("Albany", "Havre", "Dallas", "Indianapolis")
