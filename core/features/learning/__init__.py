"""What Sayso learns from builders: verified answers, and the answers that people marked as wrong."""
