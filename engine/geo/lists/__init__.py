"""From a user's file to a city list: formats, then columns, then rows, held together by a draft."""
