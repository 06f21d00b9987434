"""What the detector looks for. Checkpoints depend on this list staying as it is."""

# The categories of COCO (Lin et al., 2014).
_COCO = """person, bicycle, car, motorcycle, airplane, bus, train, truck, boat, traffic light,
fire hydrant, stop sign, parking meter, bench, bird, cat, dog, horse, sheep, cow, elephant, bear,
zebra, giraffe, backpack, umbrella, handbag, tie, suitcase, frisbee, skis, snowboard, sports ball,
kite, baseball bat, baseball glove, skateboard, surfboard, tennis racket, bottle, wine glass, cup,
fork, knife, spoon, bowl, banana, apple, sandwich, orange, broccoli, carrot, hot dog, pizza, donut,
cake, chair, couch, potted plant, bed, dining table, toilet, tv, laptop, mouse, remote, keyboard,
cell phone, microwave, oven, toaster, sink, refrigerator, book, clock, vase, scissors, teddy bear,
hair drier, toothbrush"""
_ALSO_ASKED_ABOUT = """tree, sky, sign, shirt, grass, building, window, door, plate, flower, hat,
water, road, fence, lamp"""

OBJECT_NAMES = tuple(name.strip() for name in f"{_COCO},{_ALSO_ASKED_ABOUT}".split(","))
