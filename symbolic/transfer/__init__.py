"""Adaptation, group actions and foliations. `field_claims` has what they share."""
