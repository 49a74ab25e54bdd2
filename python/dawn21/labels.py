"""The parameters' symbols and units in LaTeX, for the plots and for GetDist."""

_PER_SFR = r"\mathrm{erg\,s^{-1}}\,M_\odot^{-1}\,\mathrm{yr}"

SYMBOLS = {
    "f_star10": r"\log_{10} f_{\star,10}",
    "f_esc10": r"\log_{10} f_{\mathrm{esc},10}",
    "m_turn": r"\log_{10}(M_\mathrm{turn}/M_\odot)",
    "e0": r"E_0",
    "l_x": r"\log_{10}(L_\mathrm{X}/\mathrm{SFR})",
    "alpha_star": r"\alpha_\star",
    "alpha_esc": r"\alpha_\mathrm{esc}",
    "alpha_x": r"\alpha_\mathrm{X}",
    "t_star": r"t_\star",
    "r_bubble_max": r"R_\mathrm{max}",
    "f_star7": r"\log_{10} f_{\star,7}",
    "f_esc7": r"\log_{10} f_{\mathrm{esc},7}",
    "l_x_mini": r"\log_{10}(L_\mathrm{X,mini}/\mathrm{SFR})",
    "alpha_star_mini": r"\alpha_{\star,\mathrm{mini}}",
    "a_lw": r"A_\mathrm{LW}",
    "beta_lw": r"\beta_\mathrm{LW}",
    "a_vcb": r"A_{v_\mathrm{cb}}",
    "beta_vcb": r"\beta_{v_\mathrm{cb}}",
    "sigma_8": r"\sigma_8",
    "n_s": r"n_\mathrm{s}",
    "omega_m": r"\Omega_\mathrm{m}",
    "omega_b": r"\Omega_\mathrm{b}",
    "h": r"h",
}
UNITS = {
    "e0": r"\mathrm{keV}",
    "l_x": _PER_SFR,
    "l_x_mini": _PER_SFR,
    "r_bubble_max": r"\mathrm{Mpc}",
}


def latex(name: str) -> str:
    """For use within mathematics, as GetDist wants it. A name of the user's own is set upright."""
    if name not in SYMBOLS:
        letters = (rf"\{c}" if c in "_%$" else c if c.isalnum() or c in ".,+-/()" else r"\ " for c in name)
        return rf"\mathrm{{{''.join(letters)}}}"
    return SYMBOLS[name] + (rf"\ [{UNITS[name]}]" if name in UNITS else "")


def plain(text: str) -> str:
    """A user's text, kept from being typeset as mathematics."""
    return text.replace("$", r"\$")


def axis_label(name: str) -> str:
    """For matplotlib. A long unit gets a line of its own."""
    if UNITS.get(name) == _PER_SFR:
        return f"${SYMBOLS[name]}$\n$[{_PER_SFR}]$"
    return f"${latex(name)}$" if name in SYMBOLS else plain(name)
