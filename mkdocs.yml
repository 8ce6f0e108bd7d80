# `make site` builds the manual into site/.
site_name: robomem
site_description: A benchmark, demonstration generator and policies for robots that must remember
use_directory_urls: false # so that the pages also open from disk
theme: {name: readthedocs, highlightjs: false, navigation_depth: 2}
hooks: [docs/site_hooks.py]
exclude_docs: "*.py*"
not_in_nav: source/*
validation: {omitted_files: warn, anchors: warn}
nav: []
