"""The trainable parts: span readers, question encoders and image backbones."""
