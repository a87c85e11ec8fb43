# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# One guest that loads the driver, runs the main job and unloads it.

guest "--driver none --append DRIVER=hermon" smoke
