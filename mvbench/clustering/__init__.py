"""All of ``mvbench cluster``: from data without labels to clusters, their evidence and a page."""
