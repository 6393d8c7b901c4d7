"""The words of the chat, from a typed line to its answer. Pure, so scenarios share it with live play.

`grammar` turns a line into a Command, and `referee` rules on it. `manual` and `reports` answer questions.
"""
