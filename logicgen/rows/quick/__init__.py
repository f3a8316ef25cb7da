"""The compiled checker of clauses, which vouches for rows so that the plain one need not read them.

It reports no fault: a row that it doubts, or that takes it too long, goes to the plain checker. So
a wrong no only costs time. It shares no code with the producer of the rows.
"""
