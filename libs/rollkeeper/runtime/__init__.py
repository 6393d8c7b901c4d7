"""What every process needs: settings, keys, logs, traces, batching and shutdown."""
