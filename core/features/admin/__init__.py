"""Administration: people, groups, grants, channels and the policy, written once for chat and the command line."""
