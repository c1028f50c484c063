"""Groups of rows found on the components: Ward's tree, then k-means from its cut."""
