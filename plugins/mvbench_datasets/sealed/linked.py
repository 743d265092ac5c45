"""The sealed graphs."""

from mvbench_datasets import blocks
from mvbench_datasets.github import pinned_files
from mvbench_datasets.linked import FROM_HECO, HECO, HecoFiles


class Dblp(HecoFiles):
    """Authors in four fields, by their keywords, their co-authors and their conferences.

    The fields are groups of conferences, so the last graph is close to the labels.
    """

    name = "dblp-4057"
    block = blocks.GRAPHS
    files = pinned_files(
        f"{HECO}/dblp",
        "dblp-4057",
        {
            "a_feat.npz": "997876bf8d90d29fdb90bf4801a9909893a9ee5646a85aeca079ce167595ec41",
            "apa.npz": "db86d949728d422cf388741d3cd80280e0ab79ac27242b3d0a0a0635a476a3bb",
            "apcpa.npz": "25181174771506d9636daae4eb98fe048c61654cd1280cf35315c7c4adde0f56",
            "labels.npy": "817efdc3ebb9e96067b8770dad5894b06ecabde2ac95d4b17443985f0439fda7",
        },
    )
    credit = (
        "DBLP; the fields of Gao et al., NIPS 2009; the subset of Fu et al., MAGNN, WWW 2020; "
        f"{FROM_HECO}"
    )
    view_names = ("keywords", "paper", "conference")
    kinds = ("words", "graph", "graph")


class Freebase(HecoFiles):
    """Films of three genres, linked by a common actor, director and writer.

    It may share films with ``imdb-4780``; neither has titles.
    """

    name = "freebase-3492"
    block = blocks.GRAPHS
    family = "films"
    files = pinned_files(
        f"{HECO}/freebase",
        "freebase-3492",
        {
            "mam.npz": "113c840d1adcef7d5fd985924894a3792945b4426dcbf526179df61ddb6b5021",
            "mdm.npz": "2382d3ecedbb68858feeaecb9b627087a072b4ec53e31112b6147e28136fe767",
            "mwm.npz": "1c71c345d33282328d0c3d3480a7d8e2fada6a61f68f5b3c8e904945503b7a6d",
            "labels.npy": "2410a09263b9d82e4bc58c36e4499ae8c5e2aa09011f71f5bbb73fda43bcf1fe",
        },
    )
    credit = f"Freebase; the subset is probably that of Li et al.; {FROM_HECO}"
    view_names = ("actor", "director", "writer")
    kinds = ("graph",) * 3
