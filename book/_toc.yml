# Jupyter Book insists on this file. The contents are in ../_toc.yml; see _ext/compendium.py.
{format: jb-book, root: map}
