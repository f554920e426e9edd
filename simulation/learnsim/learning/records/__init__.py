"""What a process keeps of its uses: columns, running statistics and memory."""
