"""What the paper and the product both stand on: tokens, batches and small layers. A server has all that it needs."""
