"""Dice that anyone can check. docs/dice.md explains the scheme."""
