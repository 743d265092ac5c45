"""The groups of datasets within which the report ranks methods."""

THESIS = "The thesis's datasets"
LITERATURE = "Datasets of today's literature"
ENCODED = "Encoded pictures and text"
OMICS = "Multi-omics"
TABLES = "The single tables"
VARIANTS = "Raw counts, codes and kernels"
EMBEDDED = "Without a download"

# The test collection's kinds of data.
TEXT = "Text and links"
MEDIA = "Image with text, and video"
PICTURES = "Faces and objects"
BIOLOGY = "Biology and medicine"

# Those of test-2. No other dataset has them, so that a block holds the runs of one release.
TEXTS = "Text"
IMAGES = "Pictures"
GRAPHS = "Graphs"
TUMOURS = "Omics"
MEASUREMENTS = "Measurements"
