"""Questions about a user's own data: can the number be trusted, and which columns matter?"""
