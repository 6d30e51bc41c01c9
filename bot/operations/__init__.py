"""What an operator needs: a check-up, health and metrics."""
