package auditlog

import (
	"slices"

	"wxadvisor/internal/access"
)

// Action is a logged action in words.
type Action struct {
	Code, Chinese, English string
	// subject is what its entries' subjects are. It is empty if they need no name.
	subject Kind
}

// Actions returns every logged action, with related ones together.
func Actions() []Action { return slices.Clone(actions) }

// ActionOf returns the action with the code. An unknown one is worded as its code.
func ActionOf(code string) Action {
	if at := slices.IndexFunc(actions, func(a Action) bool { return a.Code == code }); at >= 0 {
		return actions[at]
	}
	return Action{Code: code, Chinese: code, English: code}
}

var actions = []Action{
	{access.PreviewPush.Name, "预览推送", "Previewed a push", ""},
	{access.StartPush.Name, "发起推送", "Started a push", Push},
	{access.PausePush.Name, "暂停推送", "Paused a push", Push},
	{access.ResumePush.Name, "继续推送", "Resumed a push", Push},
	{access.CancelPush.Name, "取消推送", "Cancelled a push", Push},
	{access.RetryPush.Name, "补发推送", "Retried a push", Push},
	{access.SaveSchedule.Name, "保存定时推送", "Saved a schedule", ""},
	{access.PauseSchedule.Name, "暂停定时推送", "Paused a schedule", ""},
	{access.ResumeSchedule.Name, "恢复定时推送", "Resumed a schedule", ""},
	{access.DeleteSchedule.Name, "删除定时推送", "Deleted a schedule", ""},
	{access.StopSending.Name, "停止发送", "Stopped sending", ""},
	{access.ResumeSending.Name, "恢复发送", "Resumed sending", ""},
	{access.WriteView.Name, "撰写观点", "Wrote a view", View},
	{access.WithdrawView.Name, "撤回观点", "Withdrew a view", View},
	{access.ApproveReview.Name, "审核批准", "Approved", reviewed},
	{access.RejectReview.Name, "审核驳回", "Rejected", reviewed},
	{access.ReopenReview.Name, "撤销驳回", "Undid a rejection", reviewed},
	{access.EditReview.Name, "修改待审内容", "Edited under review", reviewed},
	{access.SetPortfolio.Name, "设置投顾组合", "Set a portfolio", Portfolio},
	{access.PublishRebalance.Name, "提交调仓", "Submitted a rebalance", Portfolio},
	{access.ConfirmMoves.Name, "确认异常涨跌", "Confirmed price moves", Portfolio},
	{access.ApproveProposal.Name, "批准调仓建议", "Approved a proposal", Portfolio},
	{access.DeclineProposal.Name, "否决调仓建议", "Declined a proposal", Portfolio},
	{access.SetClient.Name, "修改客户", "Changed a client", Person},
	{access.ImportClients.Name, "导入客户", "Imported clients", ""},
	{access.InviteClient.Name, "生成绑定码", "Invited a client", Person},
	{access.InviteClients.Name, "批量生成绑定码", "Invited clients in bulk", ""},
	{access.ExportInvitations.Name, "下载绑定码", "Downloaded binding codes", ""},
	{access.CorrectCustomerID.Name, "更正客户号", "Corrected a customer id", Person},
	{access.EraseClient.Name, "删除个人信息", "Erased a person", Person},
	{access.ReadClients.Name, "读取客户数据", "Read client data", Person},
	{access.ReadDetails.Name, "查看姓名和手机号", "Saw names and phones", Person},
	{access.SetRating.Name, "设置产品风险等级", "Rated an instrument", ""},
	{access.ImportRatings.Name, "导入产品风险等级", "Imported ratings", ""},
	{access.ImportHoldings.Name, "导入持仓", "Imported holdings", Person},
	{access.ImportFollowers.Name, "导入关注者", "Imported followers", ""},
	{access.CheckImport.Name, "预览导入文件", "Previewed an import", Import},
	{access.ConfirmImport.Name, "确认导入", "Confirmed an import", Import},
	{access.CancelImport.Name, "取消导入", "Cancelled an import", Import},
	{access.ExportImportRemarks.Name, "下载导入文件的问题", "Exported an import's errors", Import},
	{access.SyncFollowers.Name, "同步关注者", "Synced followers", ""},
	{access.SaveAudience.Name, "保存客群", "Saved an audience", Audience},
	{access.DeleteAudience.Name, "删除客群", "Deleted an audience", ""},
	{access.AddSubscription.Name, "订阅投顾组合", "Added a subscription", Person},
	{access.EndSubscription.Name, "退订投顾组合", "Ended a subscription", Person},
	{access.ReplyToFollower.Name, "回复留言", "Replied to a follower", Person},
	{access.CloseConversation.Name, "办结会话", "Marked a conversation done", Person},
	{access.RecordContact.Name, "记录联系结果", "Recorded a contact", Person},
	{access.ExportRecord.Name, "导出服务记录", "Exported a client's record", Person},
	{access.ExportUnreached.Name, "导出未触达名单", "Exported the unreached", Push},
	{access.ExportUnopened.Name, "导出未打开名单", "Exported those who never open", ""},
	{access.ExportAudit.Name, "导出审计日志", "Exported the audit log", ""},
	{access.ExportInspection.Name, "开始检查导出", "Began an inspection export", ""},
	{access.FinishInspection.Name, "完成检查导出", "Finished an inspection export", ""},
	{access.VerifyInspection.Name, "校验导出的文件", "Verified an inspection export", ""},
	{access.StartBrief.Name, "生成简报", "Started a brief", Brief},
	{access.PublishBrief.Name, "发布简报", "Published a brief", Brief},
	{access.UnpublishBrief.Name, "撤下简报", "Unpublished a brief", Brief},
	{access.IngestFilings.Name, "导入公告文件", "Added filings", ""},
	{access.RemoveFiling.Name, "删除公告文件", "Removed a filing", ""},
	{access.PushMenu.Name, "发布菜单", "Published the menu", ""},
	{access.RestoreMenu.Name, "还原菜单", "Restored the menu", ""},
	{access.ImportAccount.Name, "导入公众号设置", "Imported the account", ""},
	{access.SaveReply.Name, "保存自动回复", "Saved an automatic reply", Reply},
	{access.DeleteReply.Name, "删除自动回复", "Deleted an automatic reply", Reply},
	{access.UploadPicture.Name, "上传图片", "Uploaded a picture", ""},
	{access.RetryJob.Name, "重试任务", "Retried a job", ""},
	{access.RunChecks.Name, "运行系统检查", "Ran the checks", ""},
	{access.HideChecklist.Name, "设置上线提醒", "Set the checklist's notice", ""},
	{access.TryWording.Name, "试查措辞", "Tried wording", ""},
	{access.Rehearse.Name, "演练", "Rehearsed", Person},
	{access.Backup.Name, "备份", "Took a backup", ""},
	{access.Restore.Name, "从备份恢复", "Restored a backup", ""},
	{access.SetUp.Name, "创建首位管理员", "Set up the first admin", Staff},
	{access.AddStaff.Name, "添加员工", "Added a login", Staff},
	{access.UpdateStaff.Name, "修改员工", "Changed a login", Staff},
	{access.SetByline.Name, "设置署名", "Set a byline", Staff},
	{access.ResetPassword.Name, "重置密码", "Reset a password", Staff},
	{access.ChangePassword.Name, "修改密码", "Changed their password", Staff},
	{access.LogIn.Name, "登录", "Logged in", Staff},
	{access.LogOut.Name, "退出登录", "Logged out", ""},
}
