"""What a person reads and looks at: worked solutions, reports and pictures."""
