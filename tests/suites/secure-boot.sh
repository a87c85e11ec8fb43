# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The main job under UEFI Secure Boot, with a signed module.

guest "--secure-boot --driver none --append DRIVER=hermon" secure-boot smoke
