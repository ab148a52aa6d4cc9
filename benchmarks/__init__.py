"""Every published measurement. docs/development.md says how a row is made."""
