"""A study's keys, validated. Defaults are the paper's; docs/study.md describes every key."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, ValidationError, field_validator, model_validator

from domainvec.core.tokeniser import language_named
from domainvec.errors import InputError
from domainvec.settings.source import Positive, Section, Several, Share, Source, Values, Whole

ROLES = ("general", "domain")
FOLDS = 10
AUTO = "auto"  # the teacher is the base model, if that is a sentence encoder
SEEDS_WITHOUT_GENERAL = 3  # rivals get so many trainings, since the domain text alone trains quickly


class CorpusSettings(Section):
    general_words: Positive | None = None
    domain_words: Positive | None = None
    deduplicate: bool = True
    min_similarity: Share | None = None
    exclude_task: bool = False


class CrawlSettings(Section):
    pages_per_site: Positive = 1000
    depth: Whole = Field(default=5, ge=0)
    page_bytes: Positive = 2_000_000
    delay: float = Field(default=1.0, ge=0)
    contact: str | None = Field(default=None, pattern=r"^[ -~]+$")


class Word2VecSettings(Section):
    engine: Literal["gensim", "numba"] = "gensim"
    architecture: Literal["skipgram", "cbow"] = "skipgram"
    epochs: Positive = 5
    min_count: Positive = 5
    window: Positive = Field(default=5, le=100)
    seeds: Positive = Field(default=1, le=FOLDS)

    @model_validator(mode="after")
    def _engine_has_architecture(self) -> Self:
        if (self.engine, self.architecture) == ("numba", "cbow"):
            raise ValueError("asks for cbow, which needs engine: gensim")
        return self


class AlignmentSettings(Section):
    method: Literal["lstsq", "sgd", "procrustes"] = "lstsq"
    vocabulary: Literal["union", "domain"] = "union"


class ClassifierSettings(Section):
    epochs: Positive | None = None


class BaseModelSettings(Section):
    name: str = Field(min_length=1)
    revision: str | None = Field(default=None, min_length=1)

    @model_validator(mode="before")
    @classmethod
    def _shorthand(cls, given: Any) -> Any:
        return {"name": given} if isinstance(given, str) else given


class Study(Section):
    name: str
    data_dir: str = "."
    general: Several[Source] = []
    domain: Several[Source] = []
    general_vectors: Source | None = None
    domain_vectors: Source | None = None
    base_model: BaseModelSettings | None = None
    teacher: BaseModelSettings | None = BaseModelSettings(name=AUTO)
    task: Several[Source] = []
    positive: bool | str | None = None
    queries: Several[Source] = []
    judgements: Several[Source] = []
    language: str | None = None
    dims: Values[Annotated[Positive, Field(le=4096)]] = [100, 200, 300]
    lambdas: Values[Annotated[Share, AfterValidator(lambda weight: abs(round(weight, 6)))]] = [
        step / 10 for step in range(11)
    ]
    repeats: Values[Annotated[Whole, Field(ge=0, le=10_000)]] = [0, 1, 3, 5, 10, 15, 20, 25, 50, 100]
    rivals: Values[str] | None = None
    runs: Positive | None = Field(default=None, le=FOLDS)
    split: Literal["random", "grouped", "given"] | None = None
    seed: Whole = Field(default=0, ge=0, lt=2**31)
    deterministic: bool = False
    neighbors: Several[str] | None = None
    export_general_words: Whole = Field(default=500_000, ge=0)
    tune: bool = True
    export_encoder: bool = False
    compare_with_paper: bool = False
    corpus: CorpusSettings = CorpusSettings()
    crawl: CrawlSettings = CrawlSettings()
    word2vec: Word2VecSettings = Word2VecSettings()
    alignment: AlignmentSettings = AlignmentSettings()
    classifier: ClassifierSettings = ClassifierSettings()

    # The task itself shows these. They are no keys, so a saved study stays as the user wrote it.
    _found_split: str | None = None
    _fold_count: int = FOLDS
    _usual_runs: int = FOLDS

    @model_validator(mode="before")
    @classmethod
    def _defaults_that_follow_the_sources(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        given = dict(given)
        if given.get("compare_with_paper"):
            given.setdefault("neighbors", ["bug"])
        teacher = given.get("teacher", AUTO)
        if teacher is False or (isinstance(teacher, str) and teacher.lower() in ("none", "null")):  # as in --config
            given["teacher"] = None
        word2vec = given.get("word2vec") or {}
        if not (given.get("general") or given.get("general_vectors")) and isinstance(word2vec, Mapping):
            engine = "gensim" if word2vec.get("architecture") == "cbow" else "numba"
            seeds = 1 if given.get("rivals") is None else SEEDS_WITHOUT_GENERAL
            given["word2vec"] = {"engine": engine, "seeds": seeds, **word2vec}
        return given

    @field_validator("name")
    @classmethod
    def _plain_name(cls, name: str) -> str:
        if not re.fullmatch(r"\w[\w.-]{0,99}", name):
            raise ValueError("becomes a folder in results/, so use only letters, digits, '_', '-' and '.'")
        if name.lower() == "reference":
            raise ValueError("is taken by the published results, so choose another")
        return name

    @field_validator("positive", mode="before")
    @classmethod
    def _number_is_a_label(cls, label: Any) -> Any:
        return str(label) if type(label) in (int, float) else label

    @field_validator("language", mode="before")
    @classmethod
    def _known_language(cls, name: Any) -> str | None:
        """YAML reads the code no as false."""
        return None if name is None else language_named("no" if name is False else name)

    @field_validator("dims", "lambdas")
    @classmethod
    def _not_empty(cls, values: list[float]) -> list[float]:
        if not values:
            raise ValueError("is empty, so there is no grid to run; list at least one value")
        return values

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if bool(self.domain) == bool(self.domain_vectors):
            raise ValueError("needs exactly one of domain (text) and domain_vectors")
        if self.general and self.general_vectors:
            raise ValueError("can have only one of general (text) and general_vectors")
        if self.own_teacher and not self.domain:
            raise ValueError("needs domain text for the teacher to read")
        if self.export_encoder and not ((self.base_model or (self.own_teacher and self.tune)) and self.task):
            raise ValueError("needs a base_model and a task for export_encoder")
        if bool(self.queries) != bool(self.judgements):
            raise ValueError("needs both queries and judgements to judge search, or neither")
        if self.queries and not self.domain:
            raise ValueError("needs domain text for its queries to search")
        others = *self.task, *self.queries, *self.judgements, self.general_vectors, self.domain_vectors
        if any(source and source.sites for source in others):
            raise ValueError("can use sites only for general or domain text")
        if not self.task and (self.corpus.exclude_task or self.corpus.min_similarity is not None):
            raise ValueError("needs a task for corpus.exclude_task and corpus.min_similarity")
        if self.domain_vectors and self.corpus.min_similarity is not None:
            raise ValueError("needs domain text for corpus.min_similarity")
        if not self.split and len(self._implied_splits()) > 1:
            raise ValueError("has both task.group and task.split, so set split to grouped or given")
        return self

    def _implied_splits(self) -> set[str]:
        return {"grouped" for s in self.task if s.group} | {"given" for s in self.task if s.split}

    def settled(self, split: str, fold_count: int, usual_runs: int = FOLDS) -> Self:
        """Copy the study, once its task has shown how it is split, and how many runs it needs."""
        study = self.model_copy()
        study._found_split, study._fold_count, study._usual_runs = split, fold_count, usual_runs
        return study

    @property
    def own_teacher(self) -> BaseModelSettings | None:
        """This is None unless the study names its teacher."""
        return self.teacher if self.teacher and self.teacher.name != AUTO else None

    @property
    def compares(self) -> bool:
        """Whether the task judges the methods. Otherwise it scores only the classifier and TF-IDF."""
        has_dims = "dims" in self.model_fields_set and len(self.dims) > 1 and not self.domain_vectors
        return self.has("general") or self.rivals is not None or self.compare_with_paper or has_dims

    @property
    def asked_split(self) -> str | None:
        """None leaves the split to the task's columns."""
        return self.split or next(iter(self._implied_splits()), None)

    @property
    def split_kind(self) -> str:
        return self.asked_split or self._found_split or "random"

    @property
    def fold_count(self) -> int:
        return self._fold_count

    @property
    def run_count(self) -> int:
        return min(self.runs or (1 if self.split_kind == "given" else self._usual_runs), self._fold_count)

    @property
    def trainings(self) -> int:
        """Each space is trained so many times. Run r uses training r mod this."""
        return min(self.word2vec.seeds, self.run_count) if self.domain or self.general else 1

    def as_in_python(self, taught: bool) -> dict[str, Any]:
        """Give the arguments of `DomainVectors` that come closest to this study."""
        models = {"base_model": self.base_model, "teacher": self.teacher if taught else None}
        names = {key: model.name if model else None for key, model in models.items()}
        revision = self.base_model.revision if self.base_model else None
        word2vec = self.word2vec.model_dump(include={"epochs", "min_count", "window"})
        return {**names, "revision": revision, **word2vec, "seed": self.seed}

    def has(self, role: str) -> bool:
        return bool(self.texts(role) or self.pretrained(role))

    def cleaning(self, role: str) -> dict[str, Any]:
        """Give the steps that a role's text goes through."""
        settings, domain = self.corpus, role == "domain"
        return {
            "seed": self.seed,
            "deduplicate": domain and settings.deduplicate,
            "min_similarity": settings.min_similarity if domain else None,
            "exclude_task": settings.exclude_task,
            "max_words": settings.domain_words if domain else settings.general_words,
        }

    def filters_by_task(self, role: str) -> bool:
        """Whether a corpus depends on the task. If it does not, a new label retrains nothing."""
        steps = self.cleaning(role)
        return steps["exclude_task"] or steps["min_similarity"] is not None

    def texts(self, role: str) -> list[Source]:
        return getattr(self, role)

    def pretrained(self, role: str) -> Source | None:
        return getattr(self, f"{role}_vectors")


def load_study(config: Mapping[str, Any]) -> Study:
    """Validate a study, or raise one sentence on its first fault."""
    try:
        return Study.model_validate(config)
    except ValidationError as invalid:
        fault = invalid.errors()[0]
        key = ".".join(part for part in fault["loc"] if isinstance(part, str) and part.isidentifier())
        subject = f"In the study, {key}" if key else "The study"
        if fault["type"] == "missing":
            sentence = f"{subject} is missing"
        elif fault["type"] == "value_error":
            sentence = f"{subject} {fault['ctx']['error']}"
        else:
            demand = re.sub(r"^(Input|String) | or instance of \w+|, unable to .*", "", fault["msg"])
            sentence = f"{subject} {demand}, but is {fault['input']!r}"
        raise InputError(sentence if sentence.endswith("?") else f"{sentence}.") from None
