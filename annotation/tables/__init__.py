"""Reading and writing users' files. Nothing here touches the database."""
