"""The papers whose methods the built-in strategies follow."""

ARIYANI = (
    "Nurul Fajrin Ariyani, Zied Bouraoui, Richard Booth and Steven Schockaert. 2024. Can Language "
    "Models Learn Embeddings of Propositional Logic Assertions? LREC-COLING 2024."
)
RICHARDSON = (
    "Kyle Richardson and Ashish Sabharwal. 2022. Pushing the Limits of Rule Reasoning in "
    "Transformers through Natural Language Satisfiability. AAAI 2022."
)
ZHANG = (
    "Honghua Zhang, Liunian Harold Li, Tao Meng, Kai-Wei Chang and Guy Van den Broeck. 2023. On "
    "the Paradox of Learning to Reason from Data. IJCAI 2023."
)
BOWMAN = (
    "Samuel R. Bowman, Christopher Potts and Christopher D. Manning. 2015. Learning Distributed "
    "Word Representations for Natural Logic Reasoning. AAAI Spring Symposium 2015."
)
MACCARTNEY = (
    "Bill MacCartney and Christopher D. Manning. 2009. An Extended Model of Natural Logic. "
    "IWCS 2009."
)
MILLER = (
    "George A. Miller. 1995. WordNet: A Lexical Database for English. Communications of the ACM "
    "38(11):39-41."
)
LOGICGEN = (
    "The logicgen developers. 2026. logicgen: Logical-Reasoning Datasets with Proved Labels, "
    "Reproducible Rows and Measured Shortcuts. Software."
)
MITCHELL = (
    "David Mitchell, Bart Selman and Hector Levesque. 1992. Hard and Easy Distributions of SAT "
    "Problems. AAAI 1992."
)
SELSAM = (
    "Daniel Selsam, Matthew Lamm, Benedikt Bünz, Percy Liang, Leonardo de Moura and David L. Dill. "
    "2019. Learning a SAT Solver from Single-Bit Supervision. ICLR 2019."
)
DAVIS = (
    "Martin Davis, George Logemann and Donald Loveland. 1962. A Machine Program for "
    "Theorem-Proving. Communications of the ACM."
)
XIE = (
    "Chulin Xie, Yangsibo Huang, Chiyuan Zhang, Da Yu, Xinyun Chen, Bill Yuchen Lin, Bo Li, Badih "
    "Ghazi and Ravi Kumar. 2024. On Memorization of Large Language Models in Logical Reasoning. "
    "arXiv:2410.23123."
)
