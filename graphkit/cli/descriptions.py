"""What each command's help says after its one-line summary, for a reader without the manual."""

DESCRIPTIONS = {
    "demo": "Afterwards, open explorer.html in the study's folder.",
    "run": "A study is a folder that holds a graph and all its results. Its stages read the edges "
    "(build), drop accounts with few of them (prune), give each account a vector (embed) and find "
    "communities (cluster). A study remembers its options, and an interrupted run resumes.",
    "build": "Each row says that one account, the source, follows or retweets another, the target. "
    "Files may be Parquet, CSV, JSON Lines, spreadsheets or graph files.",
    "prune": "An account's degree is its number of neighbours, in either direction. Later stages "
    "use only the accounts that are kept; `export --all` labels the others too.",
    "embed": "A vector is a list of numbers, learned from random walks along the edges, such that "
    "accounts in the same part of the graph have similar ones.",
    "cluster": "Each division of the graph is a level. One level is suggested, and becomes the "
    "column `community`. A weak community is one that another run may not find.",
    "stability": "Each run embeds and clusters again, and takes as long as those stages did. The "
    "study's labels do not change, but which communities count as weak may.",
    "leaning": "An anchor is a few accounts that stand for a camp. Two anchors give a scale from "
    "-1 to 1, and more give a circle. An account that is far from all of them gets no leaning.",
    "axes": "The first axis is the direction in which linked accounts are most alike. It need not "
    "be political, so read the accounts at its ends in the report.",
    "fork": "Use the copy to try other options.",
    "explore": "The page is one file that needs no network. It names only prominent accounts.",
    "report": "It gives assortativity, the E-I index and modularity, each beside its value in "
    "random graphs with the same degrees.",
    "export": "The ending of OUT chooses the format. A table has a row for each kept account, and "
    "names every one of them unless you pseudonymise it.",
    "place": "Each gets its labels from its neighbours in the study, which does not change.",
    "plot": "It draws the map of accounts, the flow between levels, each level's figures "
    "(resolutions), the spread of leaning, or two scores against each other.",
    "compare": "The main score, ami, is adjusted mutual information: 1 for the same groups, and 0 "
    "for chance.",
    "show": "The nearest accounts are those with the most similar vectors.",
    "rivals": "It predicts which of the two a user follows from whom else they follow. The result "
    "is an AUC: 0.5 if the audiences are alike, and 1 if they are wholly apart.",
    "audit": "It compares the posts that participants were shown (impressions) with all that the "
    "accounts that they follow (friends) published. `graphkit simulate` writes example tables.",
    "score": "It downloads pretrained text models, and needs graphkit's extra `score`.",
    "crawl": "It reads the seeds' followers and followees, then theirs, and so on. An interrupted "
    "crawl resumes with the same command.",
}
