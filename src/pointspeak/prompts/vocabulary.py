"""Names of everyday objects (model-written): what a shape could be, whatever the labels."""

from pointspeak.prompts.templates import fill_templates

EVERYDAY_OBJECTS = (
    # Furniture and rooms
    "armchair", "chair", "office chair", "stool", "bench", "sofa", "bed", "bunk bed", "crib",
    "table", "coffee table", "desk", "cupboard", "chest of drawers", "bookcase", "shelf",
    "floor lamp", "desk lamp", "chandelier", "mirror", "rug", "cushion", "door", "window",
    "staircase", "ladder", "fireplace", "radiator", "coat rack",
    # Kitchen and bathroom
    "refrigerator", "oven", "microwave", "washing machine", "toaster", "kettle", "teapot", "mug",
    "wine glass", "bottle", "jar", "bowl", "plate", "frying pan", "cooking pot", "fork", "spoon",
    "knife", "faucet", "washbasin", "toilet", "bathtub", "bucket", "trash can", "broom",
    # Things about the house
    "vase", "candle", "clock", "book", "box", "basket", "barrel", "suitcase", "backpack", "handbag",
    "umbrella", "key", "pen", "scissors", "coin", "ring", "trophy", "picture frame", "ball", "dice",
    "chess piece", "teddy bear", "toy robot", "hat", "helmet", "shoe", "shirt", "eyeglasses",
    # Electronics and music
    "television", "laptop", "desktop computer", "computer mouse", "printer", "telephone", "camera",
    "loudspeaker", "headphones", "microphone", "light bulb", "electric fan", "circuit board",
    "guitar", "violin", "piano", "drum", "trumpet",
    # Tools, parts and arms
    "hammer", "screwdriver", "wrench", "pliers", "saw", "drill", "axe", "shovel", "wheelbarrow",
    "screw", "hex nut", "gear", "spring", "pipe", "valve", "bracket", "hinge", "chain", "wheel",
    "propeller", "engine", "pallet", "fire extinguisher", "sword", "shield", "rifle", "pistol",
    "cannon",
    # Vehicles
    "car", "van", "truck", "bus", "tractor", "excavator", "forklift", "motorcycle", "bicycle",
    "skateboard", "wheelchair", "shopping cart", "train", "army tank", "sailboat", "ship", "canoe",
    "submarine", "airplane", "helicopter", "drone", "rocket", "satellite",
    # Streets and buildings
    "house", "apartment block", "church", "castle", "tower", "bridge", "wall", "fence", "column",
    "arch", "tent", "windmill", "crane", "street light", "road sign", "traffic cone",
    "fire hydrant", "mailbox", "fountain", "statue",
    # Nature and food
    "tree", "palm tree", "bush", "potted plant", "flower", "cactus", "mushroom", "leaf", "log",
    "rock", "mountain", "seashell", "apple", "banana", "pumpkin", "carrot", "loaf of bread", "cake",
    "egg",
    # People and animals
    "person", "human head", "hand", "skull", "bone", "tooth", "dog", "cat", "horse", "cow", "pig",
    "deer", "bear", "elephant", "rabbit", "monkey", "bird", "fish", "whale", "frog", "turtle",
    "lizard", "snake", "dinosaur", "dragon", "crab", "insect",
)  # fmt: skip


def everyday_prompts() -> list[str]:
    return [fill_templates(name)[0] for name in EVERYDAY_OBJECTS]
