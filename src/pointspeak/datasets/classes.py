"""The benchmarks' class lists, in the order of their label numbers."""

MODELNET40 = (
    "airplane", "bathtub", "bed", "bench", "bookshelf", "bottle", "bowl", "car", "chair", "cone",
    "cup", "curtain", "desk", "door", "dresser", "flower pot", "glass box", "guitar", "keyboard",
    "lamp", "laptop", "mantel", "monitor", "night stand", "person", "piano", "plant", "radio",
    "range hood", "sink", "sofa", "stairs", "stool", "table", "tent", "toilet", "tv stand", "vase",
    "wardrobe", "xbox",
)  # fmt: skip

SCANOBJECTNN = (
    "bag", "bin", "box", "cabinet", "chair", "desk", "display", "door", "shelf", "table", "bed",
    "pillow", "sink", "sofa", "toilet",
)  # fmt: skip

# Ye et al., "What makes for effective few-shot point cloud classification?", WACV 2022.
MODELNET40_FS_TEST = (
    "bookshelf", "bottle", "flower pot", "keyboard", "night stand", "person", "piano",
    "range hood", "sink", "vase",
)  # fmt: skip
MODELNET40_FS_TRAIN = tuple(name for name in MODELNET40 if name not in MODELNET40_FS_TEST)

# The zero-shot splits of Cheraghian et al. The seen classes always come from ModelNet40.
MODELNET10 = (
    "bathtub", "bed", "chair", "desk", "dresser", "monitor", "night stand", "sofa", "table",
    "toilet",
)  # fmt: skip
MODELNET_SEEN = tuple(name for name in MODELNET40 if name not in MODELNET10)
SCANOBJECTNN_UNSEEN = tuple(n for n in SCANOBJECTNN if n not in ("bag", "bin", "box", "pillow"))
_LIKE_SCANOBJECTNN_UNSEEN = ("bench", "bookshelf", "dresser", "monitor", "stool", "wardrobe")
SCANOBJECTNN_SEEN = tuple(
    name for name in MODELNET40 if name not in (*SCANOBJECTNN_UNSEEN, *_LIKE_SCANOBJECTNN_UNSEEN)
)
MCGILL_UNSEEN = (
    "ant", "bird", "crab", "dinosaur", "dolphin", "fish", "hand", "octopus", "pliers",
    "quadruped", "snake", "spectacle", "spider", "teddy",
)  # fmt: skip
