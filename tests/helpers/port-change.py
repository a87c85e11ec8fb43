#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""port-change.py DEVICE: moves a drained RC QP to port 2, and gives it no new path.

This is a workload for the record. No case of tests/verbs/user asks for that transition.
"""
# pyverbs has no type hints.
# mypy: disable-error-code="import-untyped, attr-defined"
import sys

from pyverbs import enums
from pyverbs.addr import AHAttr
from pyverbs.cq import CQ
from pyverbs.device import Context
from pyverbs.pd import PD
from pyverbs.qp import QP, QPAttr, QPInitAttr


def main(device: str) -> None:
    with Context(name=device) as context, PD(context) as pd, CQ(context, 16) as cq:
        qp = QP(pd, QPInitAttr(qp_type=enums.IBV_QPT_RC, scq=cq, rcq=cq))
        attr = QPAttr()
        attr.ah_attr = AHAttr(dlid=context.query_port(1).lid, sl=3)
        attr.dest_qp_num = qp.qp_num
        qp.to_rts(attr)
        attr.qp_state = enums.IBV_QPS_SQD
        qp.modify(attr, enums.IBV_QP_STATE)
        attr.port_num = 2
        qp.modify(attr, enums.IBV_QP_STATE | enums.IBV_QP_PORT)


if __name__ == '__main__':
    main(*sys.argv[1:])
