"""Adapters. Each reaches Rollkeeper through the public gRPC client alone."""
