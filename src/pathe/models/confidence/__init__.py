"""Confidence: of the triples with evidence like this one's, the share that are facts of the graph."""

from pathe.models.confidence.calibrator import Calibrator
from pathe.models.confidence.confidence import Confidence
from pathe.models.confidence.evidence import WIDTH

__all__ = ["WIDTH", "Calibrator", "Confidence"]
