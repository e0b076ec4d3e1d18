"""Pretrained text encoders. `halves` splits one into its frozen and its trained layers."""
