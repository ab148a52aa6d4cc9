"""Vectors from a base model and a teacher: ADAPTED, DISTILLED and `DomainVectors`."""
