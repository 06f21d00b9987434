from PIL import Image

from alo.inference.comparison import Column, Comparison


def test_a_record_gives_boxes_in_pixels_of_the_full_photo():
    result = {"answers": [], "regions": [{"box": [10, 20, 100, 50], "weight": 1.0}]}
    column = Column("Plain", {"name": "image-a"}, result)
    small = Image.new("RGB", (100, 50))

    record = Comparison(small, "What?", [column], full_size=(400, 200)).record()

    assert record["format_version"] == 1
    assert record["columns"][0]["regions"][0]["box"] == [40, 80, 400, 200]
    assert result["regions"][0]["box"] == [10, 20, 100, 50]
