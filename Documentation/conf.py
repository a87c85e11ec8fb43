# SPDX-License-Identifier: GPL-2.0-only
"""Sphinx's settings. "make docs" writes the manual to build/html."""

project = 'hermon'
highlight_language = 'none'
html_show_copyright = False
