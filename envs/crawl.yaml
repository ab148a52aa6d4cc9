# For `--sdm conda`, built only for a study that crawls.
channels: [conda-forge]
dependencies:
  - python>=3.11,<3.14
  - chardet>=7.4.1,<8
  - numpy>=2.2,<3
  - pydantic>=2.11,<3
  - scrapy>=2.14,<3
  - trafilatura>=2.0,<3
