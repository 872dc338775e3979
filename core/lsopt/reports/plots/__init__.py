"""The figures behind `lsopt plot` and the HTML leaderboard."""
