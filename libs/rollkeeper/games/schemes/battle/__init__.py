"""One battle (SC-11 to SC-42). A scheme has one, and a megascheme one for each front."""
