"""The live lab: several arms of one experiment, trained in step and watched as they learn."""
