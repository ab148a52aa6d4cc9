"""The table of the blend's members."""

from domainvec.serve.members import cnn, linear
from domainvec.serve.members.member import Member

MEMBERS: dict[str, type[Member]] = {
    "cnn": cnn.Cnn,
    "mean": linear.MeanHead,
    "tfidf": linear.TfidfHead,
    "distilled": linear.DistilledHead,
    "encoder": linear.TransformerHead,
}
