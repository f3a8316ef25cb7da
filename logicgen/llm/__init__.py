"""What talks to other tools: exports, streams, rewards, curricula and scores."""
