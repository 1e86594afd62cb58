"""The first paper, table by table and figure by figure, and reports that hold such exhibits."""
