"""The recipe: the stored steps that turn raw rows into the rows that are analysed."""
